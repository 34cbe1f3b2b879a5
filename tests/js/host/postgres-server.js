// A private PostgreSQL server, reached through a socket in its own folder.

import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import pg from "pg";

const SCRIPT = fileURLToPath(new URL("../../../scripts/postgres.sh", import.meta.url));

const printed = (program, ...args) => execFileSync(program, args, { encoding: "utf8" }).trim();

/** The server refuses to run as root. */
function unprivileged() {
  if (process.getuid() !== 0) return undefined;
  return { uid: Number(printed("id", "-u", "nobody")), gid: Number(printed("id", "-g", "nobody")) };
}

/** Runs one statement on a connection of its own, and gives its rows as arrays. */
export async function query(url, text, ...values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query({ text, values, rowMode: "array" })).rows;
  } finally {
    await client.end();
  }
}

class Server {
  folder = mkdtempSync(join(tmpdir(), "kalends-"));
  /** Of the database that holds every test's schema. */
  url = `postgresql://kalends@/postgres?host=${this.folder}&port=5432`;
  #programs = printed("bash", SCRIPT);
  #user = unprivileged();
  #schemas = 0;

  constructor() {
    if (this.#user) chownSync(this.folder, this.#user.uid, this.#user.gid);
    process.once("exit", () => {
      if (existsSync(join(this.folder, "data/postmaster.pid"))) this.crash();
      rmSync(this.folder, { recursive: true, force: true });
    });
    this.#run("initdb", "--username=kalends", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync");
    this.start();
  }

  start() {
    const options = `-c listen_addresses= -c fsync=off -k ${this.folder} -p 5432`;
    this.#run("pg_ctl", "start", "--wait", "--log=server.log", "--options", options);
  }

  crash() {
    this.#run("pg_ctl", "stop", "--mode=immediate");
  }

  /** The URL of an empty schema, which psycopg takes too. */
  async newUrl() {
    const schema = `s${this.#schemas++}`;
    await query(this.url, `CREATE SCHEMA ${schema}`);
    return `${this.url}&options=-csearch_path%3D${schema}`;
  }

  #run(program, ...args) {
    const options = { cwd: this.folder, stdio: "pipe", ...this.#user };
    execFileSync(join(this.#programs, program), [...args, "--pgdata=data"], options);
  }
}

let server;

/** This process's server. It starts at the first call, and ends with the process. */
export function postgres() {
  server ??= new Server();
  return server;
}
