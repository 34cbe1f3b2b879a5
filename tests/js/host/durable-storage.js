import { DatabaseSync } from "node:sqlite";

/** A Durable Object's storage, simulated. */
export class Storage {
  database = new DatabaseSync(":memory:");
  alarm = null;
  full = false;
  recordsRead = 0;

  sql = {
    exec: (sql, ...values) => {
      if (this.full && sql.startsWith("REPLACE")) throw new Error("database or disk is full");
      const rows = sql.includes(";") ? this.database.exec(sql) : this.database.prepare(sql).all(...values);
      if (sql.includes("FROM kalends_records")) this.recordsRead += rows.length;
      return { toArray: () => rows };
    },
  };

  transactionSync(action) {
    this.database.exec("BEGIN");
    try {
      const result = action();
      this.database.exec("COMMIT");
      return result;
    } catch (error) {
      this.database.exec("ROLLBACK");
      throw error;
    }
  }

  async setAlarm(time) {
    this.alarm = time;
  }

  async deleteAlarm() {
    this.alarm = null;
  }

  async sync() {}
}
