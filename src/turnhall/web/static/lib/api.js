// The HTTP API.

import { Refused } from "../client/refused.js";
import { fileAddress } from "./addresses.js";

/** @type {(path: string, request?: {method?: string, body?: unknown, token?: string | null}) => Promise<Response>} */
export async function send(path, { method, body, token } = {}) {
  const response = await fetch(fileAddress(`api/${path}`), {
    method: method ?? (body === undefined ? "GET" : "POST"),
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: body === undefined ? null : JSON.stringify(body),
  }).catch(() => {
    throw new Refused({ code: "offline", message: "" });
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const code = problem.code ?? (response.status >= 502 ? "offline" : `http_${response.status}`);
  throw new Refused({
    code,
    cause: problem.cause,
    message: problem.extra?.[0]?.message ?? problem.detail ?? problem.errors?.[0]?.message ?? "",
  });
}

/** @type {(...request: Parameters<typeof send>) => Promise<Json>} */
export async function api(path, request) {
  const response = await send(path, request);
  return response.status === 204 ? null : response.json();
}

/**
 * Run now, and again after each pause while the page is in view. A failure is left to the next round.
 * @type {(refresh: () => Promise<void>, seconds: number) => Promise<void>}
 */
export async function poll(refresh, seconds) {
  const again = async () => {
    if (!document.hidden) await refresh().catch(() => {});
    setTimeout(again, seconds * 1000);
  };
  await refresh();
  setTimeout(again, seconds * 1000);
}
