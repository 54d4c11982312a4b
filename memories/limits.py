"""The stated limits: see docs/privacy.md."""

from datetime import timedelta

MIB = 1024 * 1024
GIB = 1024 * MIB

BODY_BYTES = 32 * MIB
UPLOAD_BYTES = 10 * GIB
READ_AT_ONCE_BYTES = 100 * MIB  # A larger upload is left to the worker.
WAITING_IMPORTS = 10  # Of one person, whose files have not been read yet.
WAITING_BYTES = 4 * GIB  # Of those files, as they are stored.
JSON_DEPTH = 64
JSON_VALUES = 1_000_000
WHOLE_FILE_BYTES = 100 * MIB  # Of a spreadsheet or text, which is read in one piece.
IMPORT_ROWS = 200_000
IMPORT_VALUES = 10_000_000
IMPORT_ITEM_BYTES = 100 * MIB  # In memory: one chat or memory, less what is never read of it.
ACTIVITY_CHARS = 20_000_000  # Of one prompt and its answer, in Google Takeout's HTML.
IMPORT_STRING_CHARS = 1_000_000  # Of a longer string in JSON, the start and the end are read.
ZIP_FILES = 20_000
ZIP_BYTES = 500 * MIB  # Unpacked.
EXPORT_ZIP_FILES = 100_000  # These four are for a zip into the personal layer.
EXPORT_ZIP_BYTES = 20 * GIB  # Unpacked, without pictures and the like, which never are.
EXPORT_ZIP_RATIO = 50  # Past ZIP_BYTES, a zip unpacks to at most so many times its size.
INNER_ZIPS = 100
DOCUMENTS = 2000  # In one import.
MARKDOWN_BYTES = 20 * MIB  # In one import.
DOCUMENT_BYTES = 2 * MIB
DOCUMENT_PASSAGES = 2000
PATH_CHARS = 500
MARKDOWN_CHARS = 1_000_000
MARKDOWN_DEPTH = 32  # Of elements within elements. A list takes two.

CONTENT_CHARS = 10_000
TITLE_CHARS = 200
KIND_CHARS = 20
SECTION_CHARS = 300
TAGS = 30
TAG_CHARS = 50
ID_CHARS = 255
TEAM_NAME_CHARS = 255
TEAMS = 1000  # That one person is in.
BATCH_ITEMS = 100
FORGET_IDS = 10_000
MERGE_MEMORIES = 20
MODEL_OPTIONS = 20
MODEL_OPTION_CHARS = 50

MESSAGES = 10_000
MESSAGE_CHARS = 20_000  # Of a longer message, the start and the end are read.
CONTEXT_MESSAGES = 20
CONTEXT_CHARS = 100_000
RECALL_K = 100
GIVEN = 5000  # In the record of one briefing. Its two blocks hold fewer.
PINNED = 50
INSTRUCTIONS = 20  # Sent with a message. Of more, the newest.
PROFILE_PICKS = 20  # That a person puts in their profile by hand.
PROFILE_CHARS = 750  # That the automatic choice fills.
TOPICS = 30  # That a person wants never remembered.
TOPIC_CHARS = 100
TOPIC_TRACES = 500  # The quotes and the like that a new topic is looked for in by meaning.
SHARES_PER_MESSAGE = 5

YEARS = range(1900, 9001)  # Of a date that is sent or typed.
BAD_YEAR = f"The year must be between {YEARS[0]} and {YEARS[-1]}."

WEB_THREADS = 8  # Of each web process.
LONGEST_OUTAGE = timedelta(minutes=10)  # Of the embeddings endpoint, that the worker waits out.
