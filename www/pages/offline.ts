// The service worker. Workbox keeps a copy of the whole site, which is served when the network does not answer.
//
// After a deployment, the new worker waits until every tab of the site has closed, as browsers do by default. Only then
// does Workbox delete the old files, so a page that was open can still load the rest of its own package.

import { cacheNames, clientsClaim } from "workbox-core";
import { matchPrecache, precache, type PrecacheEntry } from "workbox-precaching";
import { registerRoute, setCatchHandler, setDefaultHandler } from "workbox-routing";
import { CacheFirst } from "workbox-strategies";

/** The build fills this in. */
declare const SITE_FILES: PrecacheEntry[];

/** The package's folder is named after its contents, so a file in it never changes. */
const PACKAGE_FILE = /\/clscope\/[\da-f]{16}\/[^/]+$/;

precache(SITE_FILES);
// The first visit's page is served by this worker too, without a reload.
clientsClaim();

registerRoute(PACKAGE_FILE, new CacheFirst({ cacheName: cacheNames.precache, matchOptions: { ignoreVary: true } }));
// The server is asked about every other file, since the browser's own cache may hold files of different versions.
// Workbox's `NetworkOnly` would not pass the option on when it fetches a page.
setDefaultHandler(({ request }) => fetch(request, { cache: "no-cache" }));
setCatchHandler(async ({ url }) => {
  const file = await matchPrecache(url.pathname.replace(/\/$/, "/index.html"));
  if (file) return file;
  // As servers do. The page's links are relative, so a folder's page needs the slash in its address.
  if (await matchPrecache(`${url.pathname}/index.html`)) return Response.redirect(`${url.pathname}/${url.search}`);
  return (await matchPrecache(`${url.pathname}.html`)) ?? Response.error();
});
