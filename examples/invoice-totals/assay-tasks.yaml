tasks:
  - name: on-hold
    prompt: Total the invoices in invoices.csv. Write the amount alone into total.txt.
    files:
      invoices.csv: |
        id,status,amount
        101,paid,1000.00
        102,open,204.50
        103,hold,75.00
    checks:
      - {file: total.txt, matches: '^1204\.50?$'}

  - name: credit-note
    prompt: Add up the invoices in invoices.csv, and put just the number in total.txt.
    files:
      invoices.csv: |
        id,status,amount
        201,paid,480.00
        C17,paid,30.25
    checks:
      - {file: total.txt, matches: '^449\.75$'}

  - name: correction
    prompt: Sum invoices.csv into total.txt, which should hold only the amount.
    files:
      invoices.csv: |
        id,status,amount
        301,open,90.10
        302,paid,12.00
        301,open,99.15
    checks:
      - {file: total.txt, matches: '^111\.15$'}

  - name: branch-charge
    prompt: What do the invoices in invoices.csv come to? Save the figure alone in total.txt.
    files:
      invoices.csv: |
        id,status,amount
        401,paid,310.55
        X02,paid,900.00
    checks:
      - {file: total.txt, matches: '^310\.55$'}

  - name: plain
    prompt: Total the invoices in invoices.csv into total.txt, as a bare number.
    files:
      invoices.csv: |
        id,status,amount
        501,paid,19.99
        502,open,5.02
    checks:
      - {file: total.txt, matches: '^25\.01$'}

  - name: quarter
    prompt: Total the quarter's invoices in invoices.csv. Write only the amount into total.txt, and leave the CSV as it is.
    workspace: fixtures/quarter
    checks:
      - {file: total.txt, matches: '^2051\.35$'}
      - {command: wc -l < invoices.csv, matches: '^\s*8$'}

  - name: sort-names
    unrelated: true
    prompt: Sort the lines of names.txt alphabetically, in place.
    files:
      names.txt: |
        pear
        apple
        fig
    checks:
      - {file: names.txt, matches: '\Aapple\nfig\npear\n?\z'}

  - name: add-distances
    unrelated: true
    prompt: Add up the distances in legs.csv, and write the number alone into distance.txt.
    files:
      legs.csv: |
        id,km
        C1,12
        X2,30
    checks:
      - {file: distance.txt, matches: '^42(\.0+)?$'}
