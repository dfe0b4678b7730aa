# Copy this to docmux.yaml and list your own sources. docs/configuration.md explains every key.
# Relative paths start at this file's folder.
server:
  name: team-docs
  instructions: Our guides, runbooks and API references.
tools: all # all | gateway | plugins
search:
  max_results: 8
  semantic: false
sources:
  - {name: kettle, type: mdbook, path: examples/book}
  - {name: shop, type: acdc, path: examples/app, description: The shop's README and runbooks}
  - {name: notes, type: mdsel, path: examples/notes, description: Working notes}
  - {name: api, type: catalogue, path: examples/releases/1.2.0.json, description: Kettle's client API}
