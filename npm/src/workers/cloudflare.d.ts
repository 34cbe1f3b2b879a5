// For this package's own build. In a user's project, Cloudflare's types declare the module.
declare module "cloudflare:workers" {
  export abstract class DurableObject<Env> {
    protected env: Env;
    constructor(ctx: unknown, env: Env);
  }
}
