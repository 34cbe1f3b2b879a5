# build.js adds `nav`, and runs Zensical on this in build/manual.
site_name: Kalends
site_description: Cron, RRULE, intervals, business calendars and jobs for JavaScript, Python and Rust
docs_dir: pages
site_dir: site
extra_css: [assets/manual.css]
extra_javascript: [assets/manual.js]
extra:
  # Lets search work in a copy that is opened from disk. Unless it is named here, a CDN serves it.
  polyfills: [assets/iframe-worker.js]

theme:
  custom_dir: theme
  font: false
  logo: assets/icon.svg
  favicon: assets/icon.svg
  features: [content.code.copy, content.tabs.link, navigation.footer, navigation.sections, toc.follow]
  palette:
    - media: "(prefers-color-scheme)"
      toggle: { icon: lucide/sun-moon, name: Use light colours }
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: { icon: lucide/sun, name: Use dark colours }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: { icon: lucide/moon, name: Use the system's colours }

markdown_extensions:
  - attr_list
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tabbed: { alternate_style: true }
  - toc:
      permalink: true
      toc_depth: 3
      # The anchors that git hosts make, so that one link serves both.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }

plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [../../python]
          options:
            allow_inspection: false
            extensions: [../../manual/stubs.py]
            filters: ["!^_"]
            merge_init_into_class: true
            overloads_only: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
            line_length: 80
