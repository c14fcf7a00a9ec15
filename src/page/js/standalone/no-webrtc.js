// Runs in the page's own world, in a bounded session only. WebRTC would go round the session's proxy, and no protocol
// call turns it off for one browser context.

for (const name of ['RTCPeerConnection', 'webkitRTCPeerConnection']) Reflect.deleteProperty(globalThis, name);
