"""Packages that agents often ask about. A query that names one which the project lacks is told so.

Names that are as likely to mean something else, such as `debug` and `ms`, are left out.
"""

WELL_KNOWN = """
@angular/core @apollo/client @mui/material @nestjs/core @prisma/client @reduxjs/toolkit @supabase/supabase-js
@tanstack/react-query @testing-library/react @trpc/server ajv angular antd astro axios bullmq chalk cheerio
commander cypress d3 date-fns dayjs dotenv drizzle drizzle-orm electron esbuild eslint expo express fastify
formik framer-motion hono i18next immer ioredis jest jotai jquery jsonwebtoken knex koa kysely lodash luxon mobx
mocha mongoose msw nestjs next next-auth nextjs nodemailer nuxt openai pinia pino playwright postcss preact
prettier prisma puppeteer react react-dom react-hook-form react-native react-query react-redux react-router
redux rollup rxjs sequelize socket.io solid-js storybook styled-components supertest svelte sveltekit swr
tailwind tailwindcss trpc typeorm valibot vite vitest vue vue-router webpack winston yargs yup zod zustand
""".split()  # noqa: SIM905

NICKNAMES = {
    "@sveltejs/kit": "sveltekit",
    "@trpc/server": "trpc",
    "drizzle-orm": "drizzle",
    "next": "nextjs",
    "tailwindcss": "tailwind",
}
"""What people call a package, where it is neither installed nor imported by that name."""

ELSEWHERE = {
    "drizzle-orm": ("https://github.com/drizzle-team/drizzle-orm-docs", "src/content/docs"),
    "express": ("https://github.com/expressjs/expressjs.com", "src/content/docs/en/{major}x"),
    "react": ("https://github.com/reactjs/react.dev", "src/content"),
    "react-dom": ("https://github.com/reactjs/react.dev", "src/content/reference/react-dom"),
    "tailwindcss": ("https://github.com/tailwindlabs/tailwindcss.com", "src/docs"),
    "typescript": ("https://github.com/microsoft/TypeScript-Website", "packages/documentation/copy/en"),
    "vue": ("https://github.com/vuejs/docs", "src"),
}
"""The repository and the folder of guides that are kept apart from the code, with no tag for each version."""
