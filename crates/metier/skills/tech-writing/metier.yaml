version: 1.0.0
domain: documents
triggers:
  keywords: [README, API reference, API docs, API documentation, technical writing, user guide, 技术文档, 接口文档, API 文档, 使用说明, 使用手册]
  examples:
    - write documentation for this library
    - document these REST endpoints
    - review my getting started guide for clarity
    - draft an installation tutorial for our CLI
    - our docs are confusing, help me restructure them
    - 帮我给这个项目写一份说明文档
    - 写一篇部署指南
    - 审阅一下这篇开发者文档写得清不清楚
  not:
    - write a marketing email or a blog post to promote our product
    - write a poem, a story or a cover letter
    - write a commit message
    - write a function that sorts a list
    - search the documents for the refund policy
    - 写一篇营销文案
    - 帮我写周报
