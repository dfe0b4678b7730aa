sources:
  - name: deps
    type: packages
    path: .
    environment: .venv
    include: ["*"]
    exclude: [old]
    fetch: false
    refresh: 7d
    packages:
      kiln: {url: "https://git.example.org/kiln.git", ref: "v{version}", path: guide}
  - {name: own, path: ., include: ["src/**/*.py"], version: "2"}
