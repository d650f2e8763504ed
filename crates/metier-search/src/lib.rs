//! Lexical and semantic ranking.
