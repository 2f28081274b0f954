// An embed's files, from the server that has its source.

export async function fetchFile(url: URL, init?: RequestInit): Promise<File> {
  const response = await fetch(url, init).catch(() => {
    throw new Error(`${url.href} could not be fetched. Another origin must allow it, by CORS and by connect-src.`);
  });
  if (!response.ok) throw new Error(`${url.href} could not be fetched: the server answered ${response.status}.`);
  const name = url.pathname.split("/").pop()?.replaceAll("%20", " ");
  const content = await response.blob();
  return new File([content], name || "kernel.cl", { type: content.type });
}
