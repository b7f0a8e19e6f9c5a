package scan

var dependencyRules = []rule{}
