// Stands in for a GPU whose memory is full.

/** Has `device` run out of memory for its next buffer of at least `size` bytes. */
export function exhaustOnce(t, device, size) {
  class GPUOutOfMemoryError {}
  const { createBuffer, pushErrorScope, popErrorScope } = device;
  const scopes = [];
  let isArmed = true;
  t.mock.method(device, "pushErrorScope", (filter) => {
    scopes.push({ filter });
    pushErrorScope.call(device, filter);
  });
  t.mock.method(device, "popErrorScope", () => {
    const { error } = scopes.pop();
    return popErrorScope.call(device).then((real) => error ?? real);
  });
  t.mock.method(device, "createBuffer", (descriptor) => {
    if (!isArmed || descriptor.size < size) return createBuffer.call(device, descriptor);
    isArmed = false;
    scopes.findLast(({ filter }) => filter === "out-of-memory").error = new GPUOutOfMemoryError();
    // The buffer is invalid, as it would be.
    return createBuffer.call(device, { ...descriptor, usage: 0 });
  });
}
