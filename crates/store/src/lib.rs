//! The song file: revisions, chats and media.
