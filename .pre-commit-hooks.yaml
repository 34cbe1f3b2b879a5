- id: kalends-check
  name: kalends check
  description: Check the schedules in workflows, CronJobs, wrangler and Vercel files, crontabs and job documents.
  entry: kalends check
  language: python
  # It finds the files itself: a file that is named must be of a kind that it reads, and most YAML is not.
  pass_filenames: false
  files: (?i)\.(ya?ml|jsonc?|toml|tpl)$|cron
