version: 1.0.0
triggers:
  keywords: [summarize, summarise, 总结, 摘要, 概括]
actions:
  summarize:
    description: Summarize a text of any length.
    input:
      type: object
      required: [text]
      additionalProperties: false
      properties:
        text: {description: The text or its file., type: string, format: path, x-or-text: true, x-from: files}
        focus: {description: What matters to the reader., type: string, default: the main points}
        sentences: {description: The most sentences to write., type: integer, minimum: 1, maximum: 30, default: 5}
    output: {type: string, minLength: 1}
    prompt:
      split: text
      text: |
        {{ text }}

        {% if language == "zh" %}
        请用中文把上面的内容总结成一段话，不超过 {{ sentences }} 句。重点：{{ focus }}。数字和名称照原样写，不要添加原文没有的内容。
        {% else %}
        Write one paragraph of at most {{ sentences }} sentences that summarizes the text above. Focus on: {{ focus }}.
        Keep figures and names exact, and add nothing that the text doesn't say.
        {% endif %}
