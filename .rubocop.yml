AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - 'target/**/*'
    - '**/db/schema.rb'
    - '**/tmp/**/*'

Metrics/AbcSize:
  Max: 30

Metrics/ClassLength:
  CountAsOne: [heredoc]
  Max: 130

Metrics/CyclomaticComplexity:
  Max: 9

Metrics/MethodLength:
  CountAsOne: [heredoc]
  Max: 12

Metrics/PerceivedComplexity:
  Max: 9

# The switch's name must be one that no project has.
Naming/ClassAndModuleCamelCase:
  AllowedNames: [MUTATE__]

Style/Documentation:
  Exclude:
    - 'examples/**/*'
    - '**/*_test.rb'
