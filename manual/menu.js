// The manual's pages in reading order. A page of docs/ that is not here fails the build.

/**
 * @param {Record<string, string>} javascript the generated pages, by entry point.
 * @param {Record<string, string>} python the generated pages, by module.
 */
export const menu = (javascript, python) => ({
  Start: {
    Overview: "index.md",
    "JavaScript tutorial": "tutorial-javascript.md",
    "Python tutorial": "tutorial-python.md",
    "The playground": "playground.md",
  },
  "Working with schedules": {
    "Skip holidays": "holidays.md",
    Recipes: "recipes.md",
    "Edit appointments": "series.md",
    "Read English": "text.md",
    "Describe and check": "explaining.md",
    "Other languages": "languages.md",
    "Put one in a form": "forms.md",
    "Take them from customers": "customers.md",
    "Work on columns": "columns.md",
  },
  "Running jobs": {
    "In JavaScript": "hosts-javascript.md",
    "In Python": "hosts-python.md",
    "On Cloudflare Workers": "workers.md",
    "On several machines": "postgresql.md",
    "In Airflow, APScheduler or Celery": "adapters.md",
    "Test them": "testing.md",
    "Deploy, watch and repair": "operating.md",
  },
  "Before you ship": {
    Pitfalls: "pitfalls.md",
    "Moving from": {
      croner: "from-croner.md",
      "cron-parser": "from-cron-parser.md",
      "rrule.js": "from-rrule.md",
      croniter: "from-croniter.md",
      dateutil: "from-dateutil.md",
      APScheduler: "from-apscheduler.md",
    },
    Glossary: "glossary.md",
  },
  Reference: {
    Schedules: "schedules.md",
    Cron: "cron.md",
    "Recurrence rules": "rrule.md",
    "Time zones and DST": "dst.md",
    Calendars: "calendars.md",
    Hours: "hours.md",
    "Jobs and the engine": "engine.md",
    Hosts: "hosts.md",
    Events: "events.md",
    Importing: "importing.md",
    "Command line": "cli.md",
    "Errors and limits": "limits.md",
    JavaScript: "javascript.md",
    Python: "python.md",
    Rust: "rust.md",
    "JavaScript API": javascript,
    "Python API": python,
  },
  Project: {
    Performance: "performance.md",
    Comparison: "comparison.md",
    Changelog: "changelog.md",
    Architecture: "architecture.md",
    Contributing: "contributing.md",
  },
});
