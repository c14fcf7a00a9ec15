// An input that is in no page, through which a file on the browser's disk becomes a blob.
Object.assign(document.createElement('input'), { type: 'file' });
