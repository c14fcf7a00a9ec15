// Stores the key that the one-time ticket was exchanged for, and removes the ticket from the address bar and history.
// The key is not a cookie, because that would also be sent to every other port of this host.

const { key } = document.body.dataset;
if (key) sessionStorage.setItem('key', key);
if (sessionStorage.getItem('key')) location.replace('/');
