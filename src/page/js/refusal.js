/** Thrown to fail the operation with this message, which should give cause and remedy. */
export class Refusal extends Error {}
