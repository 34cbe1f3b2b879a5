/** Takes the place of `cloudflare:workers` on other runtimes, so that unit tests can import a Worker's module. */
export class DurableObject {
  constructor(
    protected ctx: unknown,
    protected env: unknown,
  ) {}
}
