/** Runs one task at a time: starting another aborts the one before, whose failure then counts for nothing. */
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  /** Hands what `load` gives to `show`, or its error to `fail`, unless a newer task has started. */
  async run(load, show, fail) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      const answer = await load(signal);
      if (!signal.aborted) show(answer);
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  }
}

/** Waits for a slider to come to rest, so that the picture is not uploaded for every value it passes. */
export async function settle(signal) {
  await new Promise((resolve) => setTimeout(resolve, 90));
  signal.throwIfAborted();
}
