/** Like `Promise.all`, but a failure waits for the rest, so that nothing is still running when the caller cleans up. */
export async function allFinished<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
