// `npm start [-- --quick]` builds everything and serves the playground, on PORT or the first free port from 5173.

import { preview } from "vite";
import { parseChoice } from "./lib/arguments.js";
import { build } from "./lib/build.js";
import { siteFolder } from "./lib/paths.js";
import { main } from "./lib/process.js";

await main(async () => {
  await build(parseChoice([]).quick);
  const { PORT, HOST } = process.env;
  const server = await preview({
    configFile: false,
    appType: "mpa",
    build: { outDir: siteFolder },
    preview: { host: HOST ?? "127.0.0.1", port: Number(PORT ?? 5173), strictPort: PORT !== undefined, cors: true },
  });
  console.log(`The playground is at ${server.resolvedUrls?.local[0] ?? server.resolvedUrls?.network[0]}`);
});
