"""Packages that agents often ask about. A query that names one which the project lacks is told so.

Names that are as likely to mean something else, such as `black`, `docker` and `debug`, are left out.
"""

PYTHON = """
aiofiles aiohttp airflow alembic altair anthropic anyio asyncpg attrs beautifulsoup4 bokeh boto3 botocore bs4
celery click cryptography cv2 cython dask django djangorestframework duckdb fastapi flask gevent gradio grpcio
gunicorn httpx hypothesis jax jinja2 jsonschema keras langchain langgraph lightgbm litestar loguru lxml
marshmallow matplotlib mkdocs msgspec mypy networkx nltk numba numpy openai opencv openpyxl orjson pandas
paramiko peewee pendulum pillow playwright plotly polars psutil psycopg psycopg2 pyarrow pydantic
pydantic-settings pygame pyjwt pymongo pymysql pyqt5 pyqt6 pyside6 pyspark pytest pytorch pytz pyyaml requests
rich sanic scikit-learn scipy scrapy seaborn selenium sklearn spacy sphinx sqlalchemy sqlmodel starlette
statsmodels streamlit structlog sympy tenacity tensorflow textual torch tornado tqdm transformers trio twisted
typer urllib3 uvicorn werkzeug xarray xgboost
""".split()  # noqa: SIM905

NODE = """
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
    "opencv-contrib-python": "opencv",
    "opencv-python": "opencv",
    "opencv-python-headless": "opencv",
    "tailwindcss": "tailwind",
    "torch": "pytorch",
}
"""What people call a package, where it is neither installed nor imported by that name."""
