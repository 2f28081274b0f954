/** Registers `element` as `tag`. A page that loads the package twice keeps the first. */
export function define(tag: string, element: CustomElementConstructor): void {
  // Static site generators import modules in Node, which has no registry.
  if (typeof customElements !== "undefined" && !customElements.get(tag)) customElements.define(tag, element);
}
