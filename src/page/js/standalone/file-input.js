// Creates a detached file input, through which a file on the browser's disk can be read as a blob.
Object.assign(document.createElement('input'), { type: 'file' });
