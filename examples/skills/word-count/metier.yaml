version: 1.0.0
triggers:
  keywords: [word count, how many words, 字数]
actions:
  count:
    description: Count the words and characters of a text.
    input:
      type: object
      required: [text]
      properties:
        text: {type: string, description: The text to count., x-from: request}
    output:
      type: object
      required: [words, characters]
      properties:
        words: {type: integer}
        characters: {type: integer}
    run: [python3, scripts/count.py]
