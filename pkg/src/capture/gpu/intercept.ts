// Replaces a method of one of WebGPU's objects. The object keeps its identity and its enumerable keys.

type Method = (...args: never[]) => unknown;
type MethodName<T> = { [Name in keyof T]: T[Name] extends Method ? Name : never }[keyof T];
type MethodOf<T, Name extends keyof T> = Extract<T[Name], Method>;

export function define(object: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(object, name, { value, configurable: true, writable: true });
}

/** `replace` gets the method as it was, bound to `object`. */
export function intercept<T extends object, Name extends MethodName<T>>(
  object: T,
  name: Name,
  replace: (original: MethodOf<T, Name>) => (...args: Parameters<MethodOf<T, Name>>) => ReturnType<MethodOf<T, Name>>,
): void {
  define(object, name, replace((object[name] as Method).bind(object) as MethodOf<T, Name>));
}

/** Tells `listener` of each call that does not throw. */
export function observe<T extends object, Name extends MethodName<T>>(
  object: T,
  name: Name,
  listener: (result: ReturnType<MethodOf<T, Name>>, ...args: Parameters<MethodOf<T, Name>>) => void,
): void {
  intercept(object, name, (original) => (...args) => {
    const result = original(...args) as ReturnType<MethodOf<T, Name>>;
    listener(result, ...args);
    return result;
  });
}
