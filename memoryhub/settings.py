"""Every setting. An operator changes them by MEMORYHUB_* variables: see docs/settings.md."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from psycopg.conninfo import conninfo_to_dict

from memories import limits
from memoryhub import environment
from memoryhub.environment import env
from memoryhub.postgres.cluster import Cluster

PACKAGE_DIR = Path(__file__).parent
DATA_DIR = environment.DATA_DIR
CACHE_DIR = environment.CACHE_DIR

# MemoryHub

PUBLIC_URL = env.str("URL", "").rstrip("/")
ADMINS_READ_PERSONAL = env.bool("ADMINS_READ_PERSONAL", False)
REQUESTS_PER_MINUTE = env.int("REQUESTS_PER_MINUTE", 20_000)
KEYLESS_AGENTS = env.bool("KEYLESS_AGENTS", False)
AGENT_BLOCKS = env.int("AGENT_BLOCKS", 4)
WEB_PROCESSES = env.int("WEB_PROCESSES", 3)
WORKER_THREADS = max(env.int("WORKER_THREADS", 16), 1)
IMPORT_THREADS = max(env.int("IMPORT_THREADS", WORKER_THREADS // 2), 1)

DEFAULT_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_RECALL_EMBEDDER = (
    "ibm-granite/granite-embedding-107m-multilingual + sentence-transformers/all-MiniLM-L6-v2"
)
EMBEDDER = env.str("EMBEDDER", DEFAULT_EMBEDDER)
RECALL_EMBEDDER = env.str("RECALL_EMBEDDER", "")
EMBEDDER_URL = env.str("EMBEDDER_URL", "")
EMBEDDER_KEY = env.str("EMBEDDER_KEY", "").strip()
# A follow-up takes two calls, and Open WebUI's filter waits for two seconds.
EMBEDDER_TIMEOUT = env.float("EMBEDDER_TIMEOUT", 0.8)
ENTAILMENT_MODEL = env.str("ENTAILMENT_MODEL", "cross-encoder/nli-deberta-v3-xsmall")

LLM_URL = env.str("LLM_URL", "")
LLM_MODEL = env.str("LLM_MODEL", "")
LLM_KEY = env.str("LLM_KEY", "").strip()
LLM_TIMEOUT = env.float("LLM_TIMEOUT", 120)
LLM_CONTEXT = max(env.int("LLM_CONTEXT", 4096), 4096)  # The prompt and the reply need that much.
LLM_RETRY_DELAYS = env.list("LLM_RETRY_DELAYS", cast=float, default=[2, 10, 30])

OIDC_ISSUER = env.str("OIDC_ISSUER", "").strip()
OIDC_CLIENT_ID = env.str("OIDC_CLIENT_ID", "").strip()
OIDC_CLIENT_SECRET = env.str("OIDC_CLIENT_SECRET", "").strip()
OIDC_NAME = env.str("OIDC_NAME", "").strip() or "your company account"
OIDC_SCOPES = env.str("OIDC_SCOPES", "openid email profile").replace(",", " ").split()
OIDC_TEAMS_CLAIM = env.str("OIDC_TEAMS_CLAIM", "").strip()
OIDC_ROLES_CLAIM = env.str("OIDC_ROLES_CLAIM", "groups").strip()
OIDC_MODERATOR_ROLE = env.str("OIDC_MODERATOR_ROLE", "").strip()
OIDC_SESSION = timedelta(hours=env.float("OIDC_SESSION_HOURS", 12))
OIDC_CLAIMS_LIFE = max(timedelta(days=env.float("OIDC_CLAIM_DAYS", 7)), OIDC_SESSION)

# Both libraries otherwise report their use to their makers. They read these when they are imported.
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}

# Django

SECRET_KEY = environment.secret_key()
DEBUG = env.bool("DEBUG", False)
ROOT_URLCONF = "memoryhub.urls"
WSGI_APPLICATION = "memoryhub.wsgi.application"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("TIME_ZONE", "UTC")
USE_I18N = False
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES
# Nothing goes to disk but through the two views that take imports, which know who is sending.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.MemoryFileUploadHandler"]

INSTALLED_APPS = [
    "memoryhub",
    "memoryhub.accounts",
    "memories",
    "policies",
    "memoryhub.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "csp",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memories.outside.middleware.mark_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "csp.middleware.CSPMiddleware",
    "axes.middleware.AxesMiddleware",
]

# The wheel carries the templates inside the package, where APP_DIRS finds them. A checkout doesn't.
_template_dirs = []
if not (PACKAGE_DIR / "templates").is_dir():
    _template_dirs.append(PACKAGE_DIR.parent / "templates")

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": _template_dirs,
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["memories.templatetags.tickets"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

FORM_RENDERER = "memories.pages.renderer.Renderer"
STATIC_URL = "static/"
WHITENOISE_USE_FINDERS = True

# Database and jobs

EMBEDDED_DATABASE = not env.str("DATABASE_URL", "")
DATABASE_URL = Cluster(DATA_DIR).url if EMBEDDED_DATABASE else env.str("DATABASE_URL").strip()
_connection = conninfo_to_dict(DATABASE_URL)
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": _connection.pop("dbname", "memoryhub"),
        "USER": _connection.pop("user", ""),
        "PASSWORD": _connection.pop("password", ""),
        "HOST": _connection.pop("host", ""),
        "PORT": _connection.pop("port", ""),
        # Each thread keeps its connection, which makes the threads the pool.
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"connect_timeout": 5, **_connection},
    }
}

_database_as_broker = "sqla+postgresql+psycopg://" + DATABASE_URL.partition("://")[2]
CELERY_BROKER_URL = env.str("BROKER_URL", "").strip() or _database_as_broker
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0}
if CELERY_BROKER_URL.startswith("sqla+"):
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"pool_pre_ping": True}
else:
    CELERY_BROKER_TRANSPORT_OPTIONS |= {"socket_connect_timeout": 1, "socket_timeout": 2}
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
# Beyond those for turns: four for files and rows, four for long chores, and two to take messages.
CELERY_WORKER_CONCURRENCY = WORKER_THREADS + IMPORT_THREADS + 10
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    task: {"task": task, "schedule": seconds, "options": {"expires": seconds * 2}}
    for task, seconds in {
        "memories.tasks.sweep": 5,
        "memories.tasks.maintain_search": 60,
        "memories.tasks.keep_up": 600,
        "memoryhub.celery.prune": 600,
        "memoryhub.accounts.tasks.drop_lapsed_teams": 600,
    }.items()
}

# Accounts and security

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "memoryhub.accounts.links.LinkBackend",
    "memoryhub.accounts.oidc.backend.ProviderBackend",
]
# Behind a proxy everyone has one address, so the address alone would let one person lock out all.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "form-action": ["'self'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# Containers reach MemoryHub under names that can't be known here, and no mail or reset link is
# built from the host.
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=["*"])
# Cookies ignore ports, and Open WebUI often shares this host.
SESSION_COOKIE_NAME = "memoryhub_session"
CSRF_COOKIE_NAME = "memoryhub_csrf"

if PUBLIC_URL.startswith("https://"):
    CSRF_TRUSTED_ORIGINS = [f"https://{urlsplit(PUBLIC_URL).netloc}"]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    # Programs may call from inside the network, past the proxy, and don't follow redirects.
    SECURE_REDIRECT_EXEMPT = [
        r"^(api/v1|openwebui/api)/",
        r"^(health|metrics|mcp|recall|retain|forget)$",
    ]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["memoryhub.accounts.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["memories.api.guards.HasKey"],
    "DEFAULT_THROTTLE_CLASSES": ["memories.api.guards.RateLimit"],
    "DEFAULT_PARSER_CLASSES": ["memories.api.parsers.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "memories.api.schema.Schema",
    "EXCEPTION_HANDLER": "memories.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "MemoryHub",
    "DESCRIPTION": "Long-term memory that people can see, correct and trust.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "AUTHENTICATION_WHITELIST": [],
    "APPEND_COMPONENTS": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    "SECURITY": [{"key": []}],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "ENUM_NAME_OVERRIDES": {
        "Layer": "policies.models.Layer",
        "MemoryStatus": "memories.models.Status",
        "SourceStatus": "memories.models.Progress",
    },
    # A link inside each route's button would be out of a screen reader's reach.
    "SWAGGER_UI_SETTINGS": {"deepLinking": False},
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "private": {
            "class": "memoryhub.logs.PrivateFormatter",
            "format": "%(levelname)s %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
    },
}
