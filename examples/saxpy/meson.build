project('saxpy', 'c')
gridwork = dependency('gridwork', method: 'pkg-config')
gwcc = find_program('gwcc')

kernels = custom_target('saxpy kernels',
  input: 'saxpy.gw.c', output: ['saxpy.gw.o', 'saxpy.gw.h'], depfile: 'saxpy.gw.d',
  command: [gwcc, '@INPUT@', '-o', '@OUTPUT0@', '--header', '@OUTPUT1@', '-MF', '@DEPFILE@'])
executable('saxpy', 'main.c', kernels, dependencies: gridwork)
