/* exported chosenFile */
/** @param {HTMLInputElement} input */
function chosenFile(input) {
  return input.files?.[0];
}
