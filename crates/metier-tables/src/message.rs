use metier_text::Language;
use serde::{Deserialize, Serialize};

/// An error or a warning, worded in both languages since readers don't know who asked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{english}")]
pub struct Message {
    pub english: String,
    pub chinese: String,
}

pub(crate) type Result<T> = std::result::Result<T, Message>;

/// A [`Message`] from two format strings.
#[macro_export]
macro_rules! message {
    ($english:literal, $chinese:literal $(,)?) => {
        $crate::Message { english: format!($english), chinese: format!($chinese) }
    };
}

impl Message {
    pub fn text(&self, language: Language) -> String {
        language.pick(&self.english, &self.chinese).clone()
    }

    /// With the file or table that it is about in front.
    pub fn about(&self, subject: impl std::fmt::Display) -> Self {
        let Self { english, chinese } = self;
        message!("{subject}: {english}", "{subject}：{chinese}")
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        message!("the file is damaged ({cause}); save or export it again", "文件已损坏（{cause}），请重新保存或导出")
    }

    pub(crate) fn locked() -> Self {
        message!("it is protected by a password; save a copy without one", "文件有密码保护，请另存一份不带密码的副本")
    }

    pub(crate) fn too_large(limit: usize) -> Self {
        let mebibytes = limit >> 20;
        message!(
            "its content is larger than the limit of {mebibytes} MiB; split it",
            "内容超过 {mebibytes} MiB 的上限，请拆分后再试"
        )
    }
}
