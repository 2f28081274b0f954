// The service worker. It keeps a copy of the whole site, and serves it when the network does not answer.

/** The build fills these in. */
declare const SITE_FILES: string[];
declare const SITE_VERSION: string;

/** The little that is used of a service worker's scope, whose own types cannot be loaded beside the DOM's. */
declare const self: {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(
    type: "install" | "activate",
    listener: (event: { waitUntil(work: Promise<unknown>): void }) => void,
  ): void;
  addEventListener(
    type: "fetch",
    listener: (event: { request: Request; respondWith(answer: Promise<Response>): void }) => void,
  ): void;
};

// One origin may hold several copies of the site, under different paths.
const { scope } = self.registration;
const PREFIX = `clscope ${scope} `;
const CACHE = PREFIX + SITE_VERSION;
/** The package is in a folder that is named after its contents. */
const UNCHANGING = /\/clscope\/[\da-f]{16}\/[^/]+$/;

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  await cache.addAll(SITE_FILES.map((path) => new Request(path, { cache: "no-cache" })));
  await self.skipWaiting();
}

/** The version before this one stays, since a page of it may be open and have more of its package to load. */
async function activate(): Promise<void> {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE).slice(0, -1);
  await Promise.all([...older.map((name) => caches.delete(name)), self.clients.claim()]);
}

async function answer(request: Request): Promise<Response> {
  const path = new URL(request.url).pathname.replace(/\/$/, "/index.html");
  if (UNCHANGING.test(path)) return (await caches.match(path, { ignoreVary: true })) ?? fetch(request);
  try {
    // The browser's own cache may hold files of different versions.
    return await fetch(request, { cache: "no-cache" });
  } catch {
    return (await caches.match(path, { cacheName: CACHE, ignoreVary: true })) ?? Response.error();
  }
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(scope)) event.respondWith(answer(request));
});

export {};
