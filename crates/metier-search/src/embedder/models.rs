//! The models that the router's weights were fitted to, pinned by digest.

use super::{CONFIG_FILE, Model, ModelFile, TOKENIZER_FILE, WEIGHTS_FILE};

/// For any language. Apache-2.0.
pub const GRANITE: Model = Model {
    repository: "ibm-granite/granite-embedding-107m-multilingual",
    revision: "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
    files: &[
        ModelFile {
            name: CONFIG_FILE,
            bytes: 697,
            sha256: "aa3b6a5d1d6efeacdb844fb8ba773556463af2195003ad5e70a6f014d11be9cf",
        },
        ModelFile {
            name: TOKENIZER_FILE,
            bytes: 9_081_382,
            sha256: "7fc9e475f2ac473f070052d92b0c46ec2b91d9cd672935feb6fd837a65d33f78",
        },
        ModelFile {
            name: WEIGHTS_FILE,
            bytes: 214_000_232,
            sha256: "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283",
        },
    ],
};

/// Where [`MINILM`] lies within the folder of [`GRANITE`].
pub const ENGLISH_FOLDER: &str = "english";

/// For English alone, where it knows more of everyday words. Apache-2.0.
pub const MINILM: Model = Model {
    repository: "sentence-transformers/all-MiniLM-L6-v2",
    revision: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    files: &[
        ModelFile {
            name: CONFIG_FILE,
            bytes: 612,
            sha256: "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
        },
        ModelFile {
            name: TOKENIZER_FILE,
            bytes: 466_247,
            sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        },
        ModelFile {
            name: WEIGHTS_FILE,
            bytes: 90_868_376,
            sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        },
    ],
};
