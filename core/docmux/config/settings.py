"""The keys of a config file."""

import ipaddress
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, ConfigDict, Field, ValidationInfo

from docmux.cache import default_cache_dir
from docmux.errors import DocmuxError, needs_trust
from docmux.inputs.models import CommaList, ConfigPath, Model, OneOrMany, place_path


def _trusted(value: Any, info: ValidationInfo) -> Any:
    """Refuse a value that opens a port or picks a download, if it is from a config that the user did not name."""
    if (info.context or {}).get("confined") and value not in ("stdio", "127.0.0.1", "localhost", []):
        raise ValueError(needs_trust("cannot open a port or choose a download"))
    return value


def _model_name(name: str, info: ValidationInfo) -> str:
    """A folder becomes absolute; anything else is left as a name on Hugging Face."""
    folder: Path = (info.context or {}).get("folder", Path.cwd())
    is_path = name.startswith((".", "~")) or Path(name).anchor or (folder / name).exists()
    return str(place_path(Path(name), info)) if is_path else str(_trusted(name, info))


Trusted = AfterValidator(_trusted)


class ServerSettings(Model):
    name: str = "docmux"
    instructions: str = ""


class SearchSettings(Model):
    max_results: int = Field(8, ge=1, le=50)
    wait_seconds: float = Field(10, ge=0, le=45)
    semantic: bool = False
    model: Annotated[str, AfterValidator(_model_name)] = "Xenova/all-MiniLM-L6-v2"
    model_languages: CommaList = Field(default_factory=lambda: ["en"])


class HttpSettings(Model):
    host: Annotated[str, Trusted] = "127.0.0.1"
    port: int = Field(8080, ge=0, le=65535)
    allowed_hosts: Annotated[CommaList, Trusted] = Field(default_factory=list)
    allowed_origins: Annotated[CommaList, Trusted] = Field(default_factory=list)

    @property
    def loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.lower() == "localhost"


class BasicAuth(Model):
    username: str = ""
    password: str = Field("", repr=False)


class AuthSettings(Model):
    type: Literal["none", "basic", "apikey"] = "none"
    basic: BasicAuth = Field(default_factory=BasicAuth)
    api_keys: CommaList = Field(default_factory=list, repr=False)

    def check(self) -> None:
        """Refuse credentials that are missing, or that would silently go unused."""
        if self.type != "basic" and (self.basic.username or self.basic.password):
            raise DocmuxError(
                f"auth: a username or password is set, but the type is {self.type}; make it basic"
            )
        if self.type != "apikey" and self.api_keys:
            raise DocmuxError(f"auth: API keys are set, but the type is {self.type}; make it apikey")
        if self.type == "basic" and not (self.basic.username and self.basic.password):
            raise DocmuxError("auth: the type basic needs a username and a password; set both")
        if self.type == "apikey" and not (self.api_keys and all(key.strip() for key in self.api_keys)):
            raise DocmuxError("auth: the type apikey needs API keys, none of them blank; set at least one")


class Config(Model):
    # For pydantic-settings: a list in a variable may have commas, and need not be JSON.
    model_config = cast(ConfigDict, {"enable_decoding": False})

    server: ServerSettings = Field(default_factory=ServerSettings)
    tools: Literal["all", "gateway", "plugins"] = "all"
    cache_dir: ConfigPath = Field(default_factory=default_cache_dir)
    watch: Literal["events", "poll"] = "events"
    search: SearchSettings = Field(default_factory=SearchSettings)
    transport: Annotated[Literal["stdio", "http"], Trusted] = "stdio"
    http: HttpSettings = Field(default_factory=HttpSettings)
    auth: AuthSettings = Field(default_factory=AuthSettings)
    sources: Annotated[list[Any] | None, OneOrMany] = None
    """Checked later, each by its own type's settings."""
