server: {name: released, instructions: Ask here first.}
tools: all
watch: events
search: {max_results: 5, wait_seconds: 30, semantic: false, model: Xenova/all-MiniLM-L6-v2, model_languages: en}
transport: stdio
http: {host: 127.0.0.1, port: 8080, allowed_hosts: [], allowed_origins: []}
auth: {type: none}
sources:
  - {name: book, type: mdbook, path: book, expand_includes: true, include_roots: [docs], language: en}
  - {name: tree, type: acdc, path: docs, include: "*.md", exclude: old, cross_ref: true, title_boost: 4}
  - {name: other, type: acdc, path: ., result_mode: content, max_results: 3, description: The same again}
  - {name: notes, type: mdsel, path: docs, exclude: old, watch: poll}
  - {name: frozen, type: catalogue, path: catalogue.json}
  - {name: book2, path: book}
  - {name: frozen2, path: catalogue.json}
