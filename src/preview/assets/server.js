// Talks to the preview's server.

/** A server that takes longer than this over its status has gone, ms. It holds a request for 2 s. */
const SILENCE = 8000;

/** The server's reason for not doing what it was asked. Any other error means that it has gone. */
export class Refusal extends Error {}

async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(`/.preview/${path}`, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** The status once it is other than that of this revision, or after a short while. */
export async function fetchStatus(revision) {
  return (await request(`/.preview/status?after=${revision}`, { signal: AbortSignal.timeout(SILENCE) })).json();
}

export async function fetchPage() {
  return new DOMParser().parseFromString(await (await request("/")).text(), "text/html");
}
