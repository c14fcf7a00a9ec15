// Lists the service workers of this document's origin, which outlive it.

/** @param {boolean} alwaysAsksCaches Otherwise a site with no worker is spared the opening of its cache storage. */
export async function list(alwaysAsksCaches) {
  // Only a secure context has them, and a frame that may not use storage is refused them.
  const container = isSecureContext && origin !== 'null' ? navigator.serviceWorker : undefined;
  const registrations = (await container?.getRegistrations().catch(() => [])) ?? [];
  const registered = registrations.flatMap(({ scope, installing, waiting, active }) =>
    [installing, waiting, active].flatMap((worker) => (worker ? [[scope, worker.scriptURL]] : [])),
  );
  const asksCaches = container && (alwaysAsksCaches || registered.length > 0);
  const names = asksCaches ? await caches.keys().catch(() => []) : [];
  return { registered, controller: container?.controller?.scriptURL ?? null, hasCaches: names.length > 0 };
}
