"""Packages that agents often ask about. A query that names one which the project lacks is told so.

Names that are as likely to mean something else, such as `black`, `docker` and `debug`, are left out.
"""

NAMES = """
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

NICKNAMES = {
    "opencv-contrib-python": "opencv",
    "opencv-python": "opencv",
    "opencv-python-headless": "opencv",
    "torch": "pytorch",
}
"""What people call a package, where it is neither installed nor imported by that name."""

_AWS = (
    "Each service's client is generated when it runs; for its methods, such as S3's, "
    "install `types-boto3[s3]` and read `types_boto3_s3.S3Client`."
)
GENERATED = {"boto3": _AWS, "botocore": _AWS}
"""For packages whose main API is in no source file: what to do about it."""
