// Types take up lines that the built script lacks, so only a source map gives the right one.
export interface Plan {
  name: string;
  fees?: {
    monthly: number;
  };
}

export type Cents = number;

export function yearlyPrice(plan: Plan): Cents {
  return plan.fees!.monthly * 12;
}
