version: 1.0.0
priority: 10
excludes: [diff-compare, document-retrieval, summarize]
triggers:
  keywords: [last quarter, this quarter, policy changes, 上季度, 本季度, 制度变化, 政策变化]
  examples:
    - compare last quarter's and this quarter's travel allowances
    - what changed in the leave policy between 2025 and 2026?
    - how do the Q1 and Q2 expense limits differ?
    - differences between version 1 and version 2, or v1 and v2, of the benefits rules
    - is the new hotel or meal allowance higher than last year's old one?
    - 帮我对比上季度和本季度的差旅标准差异
    - 今年的报销制度和去年比有什么变化
    - 比较一下补贴政策 v1 和 v2 的区别
    - 第一季度到第二季度，住宿标准调整了哪些
    - 新版和旧版的管理办法有什么不同
actions:
  compare:
    description: Find two versions of a policy in a folder, and list what changed.
    input:
      type: object
      required: [request, corpus]
      additionalProperties: false
      properties:
        request: {description: The user's words., type: string, x-from: request}
        corpus: {description: The folder of policies., type: string, format: path, x-from: files}
    output: {type: object, required: [policies, notes]}
    report: assets/report.md.j2
    steps:
      - id: found
        use: document-retrieval:versions
        with: {request: "{{ params.request }}", corpus: "{{ params.corpus }}", language: "{{ language }}"}
        on:
          needs_input: {ask: "{{ found.message }}"}
      - id: compared
        use: changes
        each: found.data.documents
        with: {topic: "{{ found.data.topic }}", old: "{{ item.old }}", new: "{{ item.new }}"}
      - id: summary
        use: summarize
        optional: true
        if: compared.data | rejectattr("identical") | list
        with:
          focus: "{{ '哪些项目变了，对员工有什么影响' if language == 'zh' else 'what changed, and what it means for staff' }}"
          text: |
            {% for policy in compared.data %}
            {{ policy.old.file }} → {{ policy.new.file }}
            {% for it in policy.changes + policy.text_changes %}
            {% set shown = it.written or it %}
            - {{ it.text or it.key | items | map("last") | join(", ") }} {{ it.field or "" }}: was {{ shown.old | cell or "absent" }}, is now {{ shown.new | cell or "absent" }}
            {% endfor %}
            {% endfor %}
      - return:
          data:
            policies: "{{ compared.data }}"
            notes: "{{ found.data.notes }}"
            summary: "{{ summary.data if summary.status == 'ok' else none }}"

  changes:
    description: Retrieve, parse and compare two versions that `document-retrieval:versions` found.
    input:
      type: object
      required: [old, new]
      properties:
        topic: {description: The subject., type: string, default: ""}
        old: &version
          description: One version.
          type: object
          required: [source, file, section]
          properties: {source: {type: string, format: path}, file: {type: string}, section: {type: string}, version: {type: string}}
        new: *version
    output: {type: object, required: [old, new, changes]}
    steps:
      - parallel:
          - steps:
              - id: old_passages
                use: document-retrieval
                with:
                  query: "{{ params.topic }} {{ params.old.file }}"
                  corpus: "{{ params.old.source }}"
                  section: "{{ params.old.section }}"
                  top_k: 3
                  score_threshold: 0
                  language: "{{ language }}"
              - id: old
                use: table-parse
                with:
                  file: "{{ old_passages.sources[0] }}"
                  table: "{{ params.old.section }}"
                  limit: 0
                  text: true
                  language: "{{ language }}"
          - steps:
              - id: new_passages
                use: document-retrieval
                with:
                  query: "{{ params.topic }} {{ params.new.file }}"
                  corpus: "{{ params.new.source }}"
                  section: "{{ params.new.section }}"
                  top_k: 3
                  score_threshold: 0
                  language: "{{ language }}"
              - id: new
                use: table-parse
                with:
                  file: "{{ new_passages.sources[0] }}"
                  table: "{{ params.new.section }}"
                  limit: 0
                  text: true
                  language: "{{ language }}"
      - id: diff
        use: diff-compare
        with: {old: "{{ old.data }}", new: "{{ new.data }}", limit: 0, language: "{{ language }}"}
      - return:
          data: "{{ dict(diff.data, old=params.old, new=params.new, passages=new_passages.data.passages) }}"
