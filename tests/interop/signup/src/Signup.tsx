import { type FormEvent, useEffect, useState } from 'react';

import { type Plan, yearlyPrice } from './price.ts';

export function Signup() {
  const [plans, setPlans] = useState<Plan[] | 'failed'>([]);
  const [outcome, setOutcome] = useState('');

  useEffect(() => {
    fetch('/api/plans').then(async (reply) => setPlans(reply.ok ? await reply.json() : 'failed'));
  }, []);

  async function join(event: FormEvent<HTMLFormElement>) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget));
    const headers = { 'Content-Type': 'application/json' };
    const reply = await fetch('/api/members', { method: 'POST', headers, body: JSON.stringify(fields) });
    if (!reply.ok) console.error('Joining failed', { request: { fields: Object.keys(fields) }, status: reply.status });
    setOutcome(reply.ok ? 'Welcome' : 'Something went wrong');
  }

  if (plans === 'failed') return <p role="alert">The plans are not available</p>;
  return (
    <form onSubmit={join}>
      <h1>Book club</h1>
      <label>Age <input name="age" /></label>
      <label>Password <input name="password" type="password" /></label>
      <button>Join</button>
      {plans.map((plan) => (
        <button key={plan.name} type="button" onClick={() => setOutcome(`${yearlyPrice(plan)} a year`)}>
          Price of {plan.name}
        </button>
      ))}
      <p role="status">{outcome}</p>
    </form>
  );
}
