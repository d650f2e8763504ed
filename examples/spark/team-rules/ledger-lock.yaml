rules:
  - id: ledger-locked
    family: storage
    title: Ledger {{ ledger }} is locked by the month-end close
    match: ['LedgerLockedException: ledger {ledger} is locked']
    fixes:
      - operations: Wait for the close to end, then run the job again.
    sample: |
      Exception in thread "main" com.example.LedgerLockedException: ledger eu-1 is locked
