# frozen_string_literal: true

module MUTATE__
  # The temporary folder, the logs and the open files as a boot left them. Every fork has them in
  # common, so they are put back before each trial, or one would read what the last had written.
  class Scratch
    # Of a larger file, only the length is put back.
    MOST_KEPT = 1 << 20

    def initialize
      @folders = [TEMPORARY, File.expand_path('log')].map(&:b)
      files = ObjectSpace.each_object(File).select { |file| own?(file) }
      @offsets = files.to_h { |file| [file, file.pos] }
      paths = entries | files.map { |file| File.expand_path(file.path).b }
      @kept = paths.to_h { |path| [path, keep(path)] }
    end

    def rewind
      (entries - @kept.keys).reverse_each { |path| remove(path) }
      @kept.each { |path, kept| put_back(path, *kept) }
      @offsets.each { |file, offset| file.pos = offset }
    end

    private

    def own?(file)
      return false if file.closed? || !file.stat.file?

      path = File.expand_path(file.path).b
      File.file?(path) && path.start_with?(ROOT, *@folders) && !path.start_with?(FOLDER.b)
    rescue IOError, TypeError
      false
    end

    # Each folder comes before what is in it.
    def entries(folders = @folders)
      folders.select { |folder| kind(folder) == 'directory' }.flat_map do |folder|
        inside = Dir.children(folder).map { |name| "#{folder}/#{name.b}" }
        inside + entries(inside)
      rescue SystemCallError
        []
      end
    end

    def kind(path) = (File.ftype(path) if File.exist?(path) || File.symlink?(path))

    def keep(path)
      return [kind(path)] unless kind(path) == 'file'

      stat = File.stat(path)
      ['file', stat, (File.binread(path) if stat.size <= MOST_KEPT && stat.readable?)]
    end

    def remove(path)
      kind(path) == 'directory' ? Dir.rmdir(path) : File.delete(path)
    rescue SystemCallError
      nil
    end

    def put_back(path, type, stat = nil, bytes = nil)
      Dir.mkdir(path) if type == 'directory' && kind(path).nil?
      return if stat.nil? || (File.file?(path) && [File.size(path), File.mtime(path)] == [stat.size, stat.mtime])

      bytes ? File.binwrite(path, bytes, perm: stat.mode) : File.truncate(path, stat.size)
      File.utime(stat.atime, stat.mtime, path)
    rescue SystemCallError
      nil
    end
  end
end
