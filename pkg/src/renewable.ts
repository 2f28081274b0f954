/** Shares one result of `make` among callers, and makes another after a failure or once `isUsable` says no. */
export function renewable<T>(make: () => Promise<T>, isUsable: (value: T) => boolean = () => true): () => Promise<T> {
  let current: Promise<T> | undefined;
  let made: { value: T } | undefined;
  const renew = async (): Promise<T> => {
    made = { value: await make() };
    return made.value;
  };
  return () => {
    if (made && !isUsable(made.value)) current = made = undefined;
    current ??= renew().catch((error: unknown) => {
      current = undefined;
      throw error;
    });
    return current;
  };
}
