// Gets the file that the daemon has put in a file input.

/* exported chosenFile */
/** @param {HTMLInputElement} input */
function chosenFile(input) {
  return input.files?.[0];
}
