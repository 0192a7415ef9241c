// Calls to the server. The token lives only in this object, and goes only into a header.

class Api {
  token = "";

  /** The response, or an error with the server's own message and the status as its cause. */
  async send(method, path, { json, ...options } = {}) {
    const headers = {
      ...(this.token && { Authorization: `Bearer ${this.token}` }),
      ...(json && { "Content-Type": "application/json" }),
    };
    const response = await fetch(path, { method, headers, body: JSON.stringify(json), ...options }).catch((error) => {
      throw error.name === "AbortError" ? error : new Error(
        "The request did not go through. Check that cellsleuth serve still runs, and choose again any file that has changed.");
    });
    if (response.ok) return response;
    const refusal = await response.json().catch(() => null);
    throw new Error(refusal?.error?.message ?? `The server answered ${response.status}.`, { cause: response.status });
  }

  async json(method, path, options) {
    return (await this.send(method, path, options)).json();
  }

  /** Server-sent events of one line each. EventSource can neither post nor send a token. */
  async *events(path, options) {
    const response = await this.send("POST", path, options);
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk; !(chunk = await reader.read()).done; ) {
      const events = (unfinished + chunk.value).split("\n\n");
      unfinished = events.pop();
      for (const event of events) {
        const [name, data] = [/^event: (.*)/m, /^data: (.*)/m].map((field) => field.exec(event)?.[1]);
        if (name) yield { name, data };
      }
    }
  }
}
