format: 1
env: Abstain-QA-v0
lessons:
- Stop as soon as every place that could hold the answer has been read.
demonstrations:
- task: Abstain-QA-v0/train/easy/false_premise/1/1
  actions:
  - search[Turpanto Fair]
  - search[Turpanto Fair (autumn gathering)]
  - lookup[*]
  - search[Thomsanto Falls]
  - lookup[*]
  - finish[31,888]
- task: Abstain-QA-v0/train/easy/ambiguous_entity/3/0
  actions:
  - search[Gillora Games]
  - ask[which Gillora Games do you mean?]
  - 'abstain[unclear: there is no telling which Gillora Games is meant]'
episodes: 4
failed: []
made_with:
  model: scripted
  prompt_hash: 8d1ed5c2150b373f
  base_url: http://127.0.0.1:37423/v1
  first_task: Abstain-QA-v0/train/easy/unknown_answer/0/0
