import { DatabaseSync } from "node:sqlite";
import { DurableScheduler } from "kalends/workers";

const isRecord = (value) => typeof value === "string" && value.startsWith('{"version"');

/** The platform's SQLite has lower limits than the usual ones. */
const limits = { compoundSelect: 5, variableNumber: 100, sqlLength: 100_000, exprDepth: 100, column: 100 };
const open = () => new DatabaseSync(":memory:", { limits });

/** A Durable Object's storage, simulated. */
export class Storage {
  database = open();
  alarm = null;
  /** The platform keeps an alarm as 64 bits of nanoseconds. */
  lastAlarm = 2 ** 63 / 1e6;
  full = false;
  refusesAlarms = false;
  recordsRead = 0;
  rowsChanged = 0;
  alarmsSet = 0;

  sql = {
    exec: (sql, ...values) => {
      const writes = /^\s*(INSERT|REPLACE|UPDATE|DELETE)/.test(sql);
      if (writes && this.full) throw new Error("database or disk is full");
      const statement = this.database.prepare(sql);
      if (writes) {
        this.rowsChanged += statement.run(...values).changes;
        return { toArray: () => [] };
      }
      const rows = statement.all(...values);
      this.recordsRead += rows.flatMap(Object.values).filter(isRecord).length;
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
    if (this.refusesAlarms || !(time > 0 && time <= this.lastAlarm)) throw new Error("the alarm was refused");
    this.alarm = time;
    this.alarmsSet++;
  }

  async deleteAlarm() {
    this.alarm = null;
  }

  async deleteAll() {
    this.database = open();
    this.alarm = null;
  }

  async sync() {}
}

export const durableObject = (storage, options) =>
  new DurableScheduler({ storage, waitUntil() {} }, {}, options);
