"""Well-known packages whose guides have a repository of their own. None of those has a tag for each version."""

ELSEWHERE = {
    "drizzle-orm": ("https://github.com/drizzle-team/drizzle-orm-docs", "src/content/docs"),
    "express": ("https://github.com/expressjs/expressjs.com", "src/content/docs/en/{major}x"),
    "react": ("https://github.com/reactjs/react.dev", "src/content"),
    "react-dom": ("https://github.com/reactjs/react.dev", "src/content/reference/react-dom"),
    "tailwindcss": ("https://github.com/tailwindlabs/tailwindcss.com", "src/docs"),
    "typescript": ("https://github.com/microsoft/TypeScript-Website", "packages/documentation/copy/en"),
    "vue": ("https://github.com/vuejs/docs", "src"),
}
"""The repository and its folder, by the name of a Node package."""
