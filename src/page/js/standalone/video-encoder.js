// Runs in a hidden page, and turns JPEG frames into a fragmented MP4, which plays wherever it is cut off.

/* exported openEncoder */
/** Gives a function that takes a frame and returns the file's next bytes. Null if the browser has no encoder. */
async function openEncoder() {
  const LONGEST_SIDE = 1600;
  const KEY_FRAME_MS = 5000;
  /** @type {(codec: string, width: number, height: number) => VideoEncoderConfig} */
  const configOf = (codec, width, height) => ({ codec, width, height, bitrate: 3e6, framerate: 10, hardwareAcceleration: 'prefer-software' });
  let codec = '';
  // H.264 plays in most places, but some builds lack it.
  for (const wanted of ['avc1.420033', 'vp09.00.50.08']) {
    if (!codec && globalThis.VideoEncoder && (await VideoEncoder.isConfigSupported(configOf(wanted, 1280, 720))).supported) codec = wanted;
  }
  if (!codec) return null;

  // The file's bytes are built as strings of one character each.
  const u16 = (/** @type {number[]} */ ...numbers) => numbers.map((number) => String.fromCharCode((number >> 8) & 255, number & 255)).join('');
  const u32 = (/** @type {number[]} */ ...numbers) => numbers.map((number) => u16(number >>> 16, number)).join('');
  const zeros = (/** @type {number} */ count) => '\0'.repeat(count);
  /** @type {(type: string, ...parts: string[]) => string} */
  const box = (type, ...parts) => u32(parts.join('').length + 8) + type + parts.join('');
  const textOf = (/** @type {Uint8Array} */ bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');

  /** One track, whose times are in milliseconds. @param {VideoDecoderConfig} config @param {OffscreenCanvas} size */
  function header({ description }, { width, height }) {
    const upright = u32(1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30);
    const [format, setup] = description
      ? ['avc1', box('avcC', textOf(new Uint8Array(/** @type {ArrayBuffer} */ (description))))]
      : ['vp09', box('vpcC', u32(1 << 24), u16(50, 0x8206, 0x0606, 0))];
    const entry = box(format, zeros(6), u16(1), zeros(16), u16(width, height), u32(72 << 16, 72 << 16, 0), u16(1), zeros(32), u16(24, 0xffff), setup);
    const samples = box('stbl', box('stsd', u32(0, 1), entry), box('stts', zeros(8)), box('stsc', zeros(8)), box('stsz', zeros(12)), box('stco', zeros(8)));
    const media = box(
      'mdia',
      box('mdhd', u32(0, 0, 0, 1000, 0), u16(0x55c4, 0)),
      box('hdlr', zeros(8), 'vide', zeros(13)),
      box('minf', box('vmhd', u32(1, 0, 0)), box('dinf', box('dref', u32(0, 1), box('url ', u32(1)))), samples),
    );
    const track = box('trak', box('tkhd', u32(3, 0, 0, 1), zeros(24), upright, u16(width, 0, height, 0)), media);
    const movie = box('mvhd', u32(0, 0, 0, 1000, 0, 1 << 16), u16(1 << 8), zeros(10), upright, zeros(24), u32(2));
    return box('ftyp', 'iso5', u32(0), 'iso5iso6mp41') + box('moov', movie, track, box('mvex', box('trex', u32(0, 1, 1, 0, 0, 0))));
  }

  let fragments = 0;
  /** @param {EncodedVideoChunk} chunk @param {number} endMs */
  function fragment(chunk, endMs) {
    const [bytes, startMs, number] = [new Uint8Array(chunk.byteLength), Math.round(chunk.timestamp / 1000), ++fragments];
    chunk.copyTo(bytes);
    const sample = u32(endMs - startMs, bytes.length, chunk.type === 'key' ? 0x2000000 : 0x1010000);
    const index = (/** @type {number} */ offset) =>
      box('moof', box('mfhd', u32(0, number)), box('traf', box('tfhd', u32(0x20000, 1)), box('tfdt', u32(0, startMs)), box('trun', u32(0x701, 1, offset), sample)));
    return index(index(0).length + 8) + box('mdat', textOf(bytes));
  }

  const canvas = new OffscreenCanvas(1280, 720);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d', { alpha: false, willReadFrequently: true }));
  /** @type {EncodedVideoChunk | null} A frame is written when the next one tells how long it lasts. */
  let waiting = null;
  let [output, nextKeyMs] = ['', 0];
  const encoder = new VideoEncoder({
    output(chunk, metadata) {
      if (waiting) output += fragment(waiting, Math.round(chunk.timestamp / 1000));
      else if (metadata?.decoderConfig) output += header(metadata.decoderConfig, canvas);
      waiting = chunk;
    },
    // `flush` fails too.
    error() {},
  });

  /** The first picture sets the video's size, and later ones are fitted into it. @param {ImageBitmap | null} picture @param {string} caption */
  function draw(picture, caption) {
    if (encoder.state === 'unconfigured') {
      const { width, height } = picture ?? canvas;
      const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
      [canvas.width, canvas.height] = [width, height].map((side) => Math.max(16, Math.ceil((side * scale) / 2) * 2));
      encoder.configure(configOf(codec, canvas.width, canvas.height));
    }
    const { width, height } = canvas;
    pen.fillStyle = '#444';
    pen.fillRect(0, 0, width, height);
    if (picture) {
      const scale = Math.min(width / picture.width, height / picture.height);
      // A side that was only rounded up is not worth blurring the picture for.
      const fit = scale > 1 && scale < 1.01 ? 1 : scale;
      pen.imageSmoothingQuality = 'high';
      pen.drawImage(picture, Math.floor((width - picture.width * fit) / 2), Math.floor((height - picture.height * fit) / 2), picture.width * fit, picture.height * fit);
      picture.close();
    }
    Object.assign(pen, { fillStyle: '#fff', font: `${width / 32}px sans-serif`, textAlign: 'center' });
    pen.fillText(caption, width / 2, height / 2);
  }

  /** With neither a picture nor a caption, the last frame is repeated. @param {string} jpeg In base64, as the result is. @param {string} caption @param {number} ms */
  return async (jpeg, caption, ms) => {
    const bytes = Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0));
    if (jpeg || caption || !waiting) draw(jpeg ? await createImageBitmap(new Blob([bytes])) : null, caption);
    const [frame, keyFrame] = [new VideoFrame(canvas, { timestamp: ms * 1000 }), ms >= nextKeyMs];
    if (keyFrame) nextKeyMs = ms + KEY_FRAME_MS;
    encoder.encode(frame, { keyFrame });
    frame.close();
    await encoder.flush();
    const written = btoa(output);
    output = '';
    return written;
  };
}
