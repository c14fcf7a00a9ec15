// Keeps the key that a ticket was traded for, and takes the ticket out of the address bar and the history.
// A cookie would go to every other port of this host too.

const { key } = document.body.dataset;
if (key) sessionStorage.setItem('key', key);
if (sessionStorage.getItem('key')) location.replace('/');
